package gateway_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.yaml.in/yaml/v3"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/control/gateway"
)

// description is what the tests read of docs/openapi.yaml.
type description struct {
	Paths      map[string]map[string]operation
	Components struct {
		Schemas   map[string]schema
		Responses map[string]body
	}
}

type operation struct {
	Parameters  []reference
	RequestBody body `yaml:"requestBody"`
	Responses   map[string]body
}

type reference struct {
	Ref string `yaml:"$ref"`
}

type body struct {
	reference `yaml:",inline"`
	Content   map[string]struct{ Schema schema }
}

type schema struct {
	reference  `yaml:",inline"`
	Type       string
	Required   []string
	Properties map[string]schema
	Items      *schema
	Values     *schema `yaml:"additionalProperties"`
}

var api = sync.OnceValue(func() (d description) {
	must(0, yaml.Unmarshal(must(os.ReadFile("../../docs/openapi.yaml")), &d))
	return d
})

func (d description) operations() map[string]operation {
	all := map[string]operation{}
	for path, methods := range d.Paths {
		for method, operation := range methods {
			all[strings.ToUpper(method)+" "+path] = operation
		}
	}
	return all
}

func TestOpenAPIDescribesEachRouteAndItsBodies(t *testing.T) {
	const request = "request"
	seat, ticket := remote.JoinReply{}, remote.TicketReply{}
	type order struct { // as progress.Order, but for the default
		Player   string `json:"playerId"`
		Receipt  string `json:"receipt"`
		Item     string `json:"item"`
		Quantity int    `json:"quantity,omitempty"`
	}
	bodies := map[string]map[string]any{
		"POST /join":                 {request: remote.JoinRequest{}, "200": seat, "202": ticket},
		"GET /join/{ticket}":         {"200": seat, "202": ticket},
		"GET /sessions/{id}":         {"200": remote.SessionReply{}},
		"POST /sessions/{id}/leave":  {request: remote.SeatRequest{}},
		"POST /sessions/{id}/resume": {request: remote.SeatRequest{}, "200": seat},
		"GET /regions":               {"200": []remote.Beacon{}},
		"POST /sessions":             {request: control.Order{}, "201": remote.SessionReply{}},
		"POST /purchases":            {request: order{}, "200": durable.Purchase{}, "201": durable.Purchase{}},
		"GET /purchases/{receipt}":   {"200": durable.Purchase{}},
	}
	assert.ElementsMatch(t, gateway.Routes(), slices.Collect(maps.Keys(api().operations())))
	for route, operation := range api().operations() {
		var parameters []string
		for _, parameter := range operation.Parameters {
			parameters = append(parameters, "{"+path.Base(parameter.Ref)+"}")
		}
		assert.Equal(t, regexp.MustCompile(`{\w+}`).FindAllString(route, -1), parameters, route)

		described := maps.Clone(operation.Responses)
		described[request] = operation.RequestBody
		for part, b := range described {
			want := bodies[route][part]
			if b.Ref != "" {
				b = api().Components.Responses[path.Base(b.Ref)]
			}
			if part != request && part >= "400" {
				want = remote.Refusal{}
			}
			if want == nil {
				assert.Empty(t, b.Content, "%s %s", route, part)
				continue
			}
			agree(t, route+" "+part, reflect.TypeOf(want), b.Content["application/json"].Schema)
		}
	}
}

// agree checks that a schema describes what a type encodes as.
func agree(t *testing.T, where string, typ reflect.Type, s schema) {
	if s.Ref != "" {
		s = api().Components.Schemas[path.Base(s.Ref)]
	}
	want, kind := "string", typ.Kind()
	_, encodesAsText := reflect.Zero(typ).Interface().(interface{ MarshalText() ([]byte, error) })
	switch {
	case encodesAsText || typ == reflect.TypeFor[[]byte]():
	case typ == reflect.TypeFor[json.RawMessage]():
		want = "object"
	case kind == reflect.Pointer:
		agree(t, where, typ.Elem(), s)
		return
	case kind == reflect.Slice || kind == reflect.Array:
		want = "array"
		agree(t, where+"[]", typ.Elem(), *cmp.Or(s.Items, new(schema)))
	case kind == reflect.Map:
		want = "object"
		agree(t, where+"{}", typ.Elem(), *cmp.Or(s.Values, new(schema)))
	case kind == reflect.Struct:
		want = "object"
		agreeOnFields(t, where, typ, s)
	case kind == reflect.Bool:
		want = "boolean"
	case reflect.Zero(typ).CanFloat():
		want = "number"
	case kind != reflect.String:
		want = "integer"
	}
	assert.Equal(t, want, s.Type, where)
}

func agreeOnFields(t *testing.T, where string, typ reflect.Type, s schema) {
	var names, required []string
	for _, field := range reflect.VisibleFields(typ) {
		if field.Anonymous {
			continue
		}
		name, optional := strings.CutSuffix(cmp.Or(field.Tag.Get("json"), field.Name), ",omitempty")
		if names = append(names, name); !optional {
			required = append(required, name)
		}
		agree(t, where+"."+name, field.Type, s.Properties[name])
	}
	assert.ElementsMatch(t, names, slices.Collect(maps.Keys(s.Properties)), where)
	assert.ElementsMatch(t, required, s.Required, where)
}
