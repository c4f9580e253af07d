package server

import "net/http"

// Site is what browsers are served.
type Site struct{}

func (s *Server) routeSite(*http.ServeMux) {}
