package fleet

import (
	"encoding/json"
	"net/http"
)

// review is the part of Agones' FleetAutoscaleReview that matters here.
type review struct {
	Request *struct {
		UID    string `json:"uid"`
		Status struct {
			Replicas  int `json:"replicas"`
			Allocated int `json:"allocatedReplicas"`
		} `json:"status"`
	} `json:"request"`
	Response verdict `json:"response"`
}

type verdict struct {
	UID      string `json:"uid"`
	Scale    bool   `json:"scale"`
	Replicas int    `json:"replicas"`
}

// Autoscaler returns the webhook of an Agones FleetAutoscaler, for processes of so many slots each.
// It changes nothing itself, so it needs no credential. A manager that cannot see its fleet leaves the size alone.
func (m *Manager) Autoscaler(slots int) http.Handler {
	slots = max(slots, 1)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked review
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&asked); err != nil || asked.Request == nil {
			http.Error(w, "the body is not a FleetAutoscaleReview with a request", http.StatusBadRequest)
			return
		}
		status := asked.Request.Status
		replicas := status.Replicas
		if m.informed() {
			replicas = max((m.Wanted()+slots-1)/slots, status.Allocated)
		}
		asked.Response = verdict{UID: asked.Request.UID, Scale: replicas != status.Replicas, Replicas: replicas}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(asked) // Agones asks again
	})
}

// informed reports whether the manager's view of its fleet is whole and fresh.
func (m *Manager) informed() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.config.Now().Sub(m.stepped) < 3*StepPeriod && !m.scaler.doubts(m.stepped)
}
