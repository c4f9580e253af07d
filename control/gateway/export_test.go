package gateway

import (
	"maps"
	"slices"
)

// Routes returns the patterns of the public endpoints and the backend's.
func Routes() []string {
	return append(slices.Collect(maps.Keys(new(Gateway).publicRoutes())), backendRoute, "POST /purchases", "GET /purchases/{receipt}")
}
