package server

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tickwire/tickwire/internal/admin"
	"github.com/tickwire/tickwire/internal/shelf"
)

// recordingFile is one part of a session's recording.
type recordingFile struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
}

// recordingsHandler serves the recordings in this process's directory.
func (p *Process) recordingsHandler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle(admin.ListRecordings, admin.Endpoint(func(r *http.Request) (any, error) {
		files, err := p.recordingsOf(r.PathValue("id"))
		return map[string]any{"recordings": files}, err
	}))
	mux.HandleFunc(admin.GetRecording, func(w http.ResponseWriter, r *http.Request) {
		name, err := p.recordingNamed(r.PathValue("id"), r.URL.Query().Get("name"))
		if err != nil {
			admin.Fail(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
		http.ServeFile(w, r, filepath.Join(p.config.RecordDir, name))
	})
	return mux
}

// recordingsOf returns a session's files, the oldest first.
func (p *Process) recordingsOf(id string) (files []recordingFile, _ error) {
	for _, info := range shelf.New(p.config.RecordDir, recordingSuffix, 0).Files() {
		_, rest, _ := strings.Cut(info.Name(), "-") // TIME-SESSION-TICK
		if rest[:max(strings.LastIndex(rest, "-"), 0)] == plainID(id) {
			files = append(files, recordingFile{info.Name(), info.Size()})
		}
	}
	if files == nil {
		return nil, admin.Refuse(http.StatusNotFound, "record_dir has no recording of session %q; a session has one from its first second, if record is set", id)
	}
	return files, nil
}

// recordingNamed returns the name of one of a session's files: the newest, if none is asked for.
func (p *Process) recordingNamed(id, name string) (string, error) {
	switch files, err := p.recordingsOf(id); {
	case err != nil:
		return "", err
	case name == "":
		return files[len(files)-1].Name, nil
	case !slices.ContainsFunc(files, func(f recordingFile) bool { return f.Name == name }):
		return "", admin.Refuse(http.StatusNotFound, "session %q has no recording named %q", id, name)
	}
	return name, nil
}
