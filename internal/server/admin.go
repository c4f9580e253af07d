package server

import "net/http"

func checkAdmin(Config) error { return nil }

func (s *Server) adminHandler() http.Handler {
	admin := http.NewServeMux()
	admin.HandleFunc("GET /metrics", s.metrics)
	return admin
}
