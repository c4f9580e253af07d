package gateway

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/registry"
)

const (
	edgesList = "edges"
	maxEdges  = 10_000
	// edgesOffered is how many edges a reply names.
	edgesOffered  = 3
	directoryTime = control.HeartbeatPeriod / 2
)

// EdgeReport is the body of an edge's heartbeat, PUT /edges.
type EdgeReport struct {
	remote.Edge
	// Region is the one that it is nearest to.
	Region string `json:"region"`
	// BeaconURL answers any GET, for browsers to time.
	BeaconURL string `json:"beaconUrl"`
	// Until is set by the gateway.
	Until time.Time `json:"until"`
}

// RouteReply is the body of GET /routes/{region}/{session}.
type RouteReply struct {
	Paths []string `json:"paths"`
}

// ForEdges returns the endpoints that edges call, for a [fleet.Guard] to stand
// before. Edges have no other way into a cluster, and no access to its registry.
func (g *Gateway) ForEdges() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("PUT /edges", handler(func(w http.ResponseWriter, r *http.Request) error {
		var report EdgeReport
		if err := readJSON(w, r, &report, maxJoinBytes); err != nil {
			return err
		}
		if report.EdgeAddr == "" {
			return invalid("edgeAddr is missing")
		}
		report.Until = time.Now().Add(control.Lifetime)
		if err := g.config.Registry.Put(r.Context(), edgesList, registry.Item{ID: report.EdgeAddr, Value: control.Encode(report)}); err != nil {
			return err
		}
		w.WriteHeader(http.StatusNoContent)
		return nil
	}))
	mux.Handle("GET /routes/{region}/{id}", handler(func(w http.ResponseWriter, r *http.Request) error {
		if err := g.config.Placer.Ready(r.Context()); err != nil {
			return err
		}
		route, err := g.config.Placer.Find(r.Context(), r.PathValue("id"))
		if err != nil {
			return err
		}
		if len(route.Paths) == 0 && route.Restoring { // an edge would take no paths for no session
			return &refusal{http.StatusServiceUnavailable, "the session is being restored"}
		}
		return writeJSON(w, http.StatusOK, RouteReply{route.Paths})
	}))
	return mux
}

// directory is the living edges, by region, as last read.
type directory struct {
	registry registry.Registry

	mu       sync.Mutex
	read     time.Time
	byRegion map[string][]EdgeReport // never changed once made
}

func (d *directory) living(ctx context.Context) map[string][]EdgeReport {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Since(d.read) < directoryTime {
		return d.byRegion
	}
	ctx = context.WithoutCancel(ctx) // the reading is for all callers
	items, err := d.registry.Items(ctx, edgesList, maxEdges)
	if d.read = time.Now(); err != nil {
		return d.byRegion
	}
	d.byRegion = map[string][]EdgeReport{}
	for _, item := range items {
		if report := (EdgeReport{}); control.Decode(item.Value, &report) && report.Until.After(d.read) {
			d.byRegion[report.Region] = append(d.byRegion[report.Region], report)
		} else {
			_ = d.registry.Drop(ctx, edgesList, item.ID) // or at the next reading
		}
	}
	return d.byRegion
}

// nearest returns at least one edge: first those of the region nearest to the
// player, or failing pings, to its session; and among a region's, any.
func (d *directory) nearest(ctx context.Context, home string, rtts control.RTTs) (edges []remote.Edge, _ error) {
	byRegion := d.living(ctx)
	distance := func(region string) time.Duration {
		if rtt, known := rtts[region]; known || region == home {
			return rtt
		}
		return math.MaxInt64
	}
	regions := make([]string, 0, len(byRegion))
	for region := range byRegion {
		regions = append(regions, region)
	}
	slices.SortFunc(regions, func(a, b string) int { return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(a, b)) })
	for _, region := range regions {
		reports := byRegion[region]
		for i, first := 0, rand.IntN(len(reports)); i < len(reports) && len(edges) < edgesOffered; i++ {
			edges = append(edges, reports[(first+i)%len(reports)].Edge)
		}
	}
	if len(edges) == 0 {
		return nil, &refusal{http.StatusServiceUnavailable, "no edge is up; try again shortly"}
	}
	return edges, nil
}

// regions lists a beacon for each region that has an edge.
func (g *Gateway) regions(w http.ResponseWriter, r *http.Request) error {
	beacons, byRegion := []remote.Beacon{}, g.edges.living(r.Context())
	for _, region := range g.config.Placer.Regions() {
		if reports := byRegion[region.Name]; len(reports) > 0 {
			edge := reports[rand.IntN(len(reports))]
			beacons = append(beacons, remote.Beacon{Region: region.Name, UDP: edge.EdgeAddr, URL: edge.BeaconURL})
		}
	}
	return writeJSON(w, http.StatusOK, beacons)
}
