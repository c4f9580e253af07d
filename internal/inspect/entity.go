package inspect

import (
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/systems/interest"
	"github.com/tickwire/tickwire/systems/replication"
	"github.com/tickwire/tickwire/wire"
)

type entity struct {
	ID    string
	Shape int
	At    *point    `json:",omitempty"`
	Why   *standing `json:",omitempty"`
}

// standing is where an entity stands with the picked player.
type standing struct {
	Reason                 interest.Reason
	Audience               string
	Ring                   int
	Distance, Reach        number
	Hz                     float64
	Visible, Held, Overdue bool
	Age                    int
	Leader                 string      `json:",omitempty"`
	Values                 []component `json:",omitempty"`
}

type component struct {
	Name string
	// Fields holds each one's path and value.
	Fields [][2]string
}

// number is a float that may be NaN or infinite, which JSON has no word for: those become null.
type number float32

func (n number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, float64(n), 'g', -1, 32), nil
}

type point [3]number

func pointOf(v ecs.Vec3) point { return point{number(v.X), number(v.Y), number(v.Z)} }

var audiences = [ecs.Audiences]string{ecs.ToPublic: "public", ecs.ToTeam: "team", ecs.ToOwner: "owner"}

func entitiesOf(game *ecs.Game, in *session.Inspection) (entities []entity, shapes [][]string) {
	entities, shapes = make([]entity, len(in.Entities)), [][]string{}
	known := map[string]int{}
	for i, specimen := range in.Entities {
		key := string(specimen.Components)
		if _, ok := known[key]; !ok {
			known[key], shapes = len(shapes), append(shapes, namesOf(game, specimen.Components))
		}
		entities[i] = entity{ID: specimen.Entity.String(), Shape: known[key]}
		if specimen.Placed {
			entities[i].At = new(pointOf(specimen.Position))
		}
		if in.View != nil {
			entities[i].Why = standingOf(game, specimen.Standing, specimen.Values)
		}
	}
	return entities, shapes
}

func namesOf(game *ecs.Game, ids []ecs.ComponentID) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = game.Components()[id].Plan.Name
	}
	return names
}

func standingOf(game *ecs.Game, from replication.Standing, values []replication.Value) *standing {
	s := &standing{
		Reason: from.Reason, Audience: audiences[from.Audience], Ring: from.Ring, Distance: number(from.Distance), Reach: number(from.Reach),
		Hz: hz(game, from.Period), Visible: from.Visible, Held: from.Held, Overdue: from.Overdue, Age: from.Age,
	}
	if from.Leader != 0 {
		s.Leader = from.Leader.String()
	}
	for _, value := range values {
		s.Values = append(s.Values, decode(value))
	}
	return s
}

func decode(from replication.Value) component {
	plan := from.Layer.Plan
	c, value := component{plan.Name, [][2]string{}}, make([]byte, plan.Size)
	plan.Dequantize(value, from.Lanes)
	for i := range plan.Fields {
		f := &plan.Fields[i]
		parts := []string{format(f.Scalar, value)}
		for part := f.Scalar; f.IsQuaternion() && len(parts) < 4; {
			part.Offset += part.Size
			parts = append(parts, format(part, value))
		}
		c.Fields = append(c.Fields, [2]string{f.Path, strings.Join(parts, " ")})
	}
	return c
}

func format(s wire.Scalar, value []byte) string {
	switch s.Kind {
	case reflect.Bool:
		return strconv.FormatBool(s.Raw(value) != 0)
	case reflect.Uint64:
		return strconv.FormatUint(s.Raw(value), 10)
	case reflect.Int64:
		return strconv.FormatInt(int64(s.Raw(value)), 10)
	case reflect.Float32:
		return strconv.FormatFloat(s.Number(value), 'f', -1, 32)
	}
	return strconv.FormatFloat(s.Number(value), 'f', -1, 64)
}
