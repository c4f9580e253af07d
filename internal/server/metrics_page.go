package server

import (
	"bytes"
	"fmt"
	"io"
	runtimemetrics "runtime/metrics"

	"github.com/VictoriaMetrics/metrics"
)

const metricPrefix = "tickwire_"

// metricsPage writes Prometheus's text format, with the HELP lines that the metrics library leaves empty.
type metricsPage struct{ io.Writer }

// labelled is one series of a family. Its label is never a user's text.
type labelled struct {
	label string
	value uint64
}

func (p metricsPage) describe(name, kind, help string) {
	fmt.Fprintf(p, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
}

func (p metricsPage) single(name, kind, help string, value any) {
	p.describe(name, kind, help)
	fmt.Fprintln(p, name, value)
}

func (p metricsPage) counter(name, help string, value any) {
	p.single(metricPrefix+name, "counter", help, value)
}

func (p metricsPage) gauge(name, help string, value int) {
	p.single(metricPrefix+name, "gauge", help, value)
}

func (p metricsPage) family(name, kind, label, help string, series []labelled) {
	p.describe(metricPrefix+name, kind, help)
	for _, s := range series {
		fmt.Fprintf(p, "%s%s{%s=%q} %d\n", metricPrefix, name, label, s.label, s.value)
	}
}

// adopt copies one family, if it is there, from text that the metrics library wrote.
func (p metricsPage) adopt(text []byte, name, kind, help string) {
	described := false
	for line := range bytes.Lines(text) {
		if rest, ok := bytes.CutPrefix(line, []byte(name)); !ok || kind != "histogram" && rest[0] != ' ' && rest[0] != '{' {
			continue
		}
		if !described {
			described = true
			p.describe(name, kind, help)
		}
		_, _ = p.Write(line)
	}
}

// process writes the usual series of a process. The library's others break Prometheus's naming rules.
func (p metricsPage) process() {
	var text bytes.Buffer
	metrics.WriteProcMetrics(&text)
	metrics.WriteFDMetrics(&text)
	p.adopt(text.Bytes(), "process_cpu_seconds_total", "counter", "User and system CPU time.")
	p.adopt(text.Bytes(), "process_resident_memory_bytes", "gauge", "Resident memory.")
	p.adopt(text.Bytes(), "process_start_time_seconds", "gauge", "When the process started, in Unix time.")
	p.adopt(text.Bytes(), "process_open_fds", "gauge", "Open file descriptors.")
	p.adopt(text.Bytes(), "process_max_fds", "gauge", "The limit on open file descriptors.")

	for _, series := range []struct{ source, name, kind, help string }{
		{"/sched/goroutines:goroutines", "go_goroutines", "gauge", "Goroutines."},
		{"/memory/classes/heap/objects:bytes", "go_memstats_heap_alloc_bytes", "gauge", "Heap in use, with garbage."},
		{"/gc/heap/allocs:bytes", "go_memstats_alloc_bytes_total", "counter", "Heap allocated."},
		{"/gc/cycles/total:gc-cycles", "go_gc_cycles_total", "counter", "Garbage collections."},
	} {
		sample := []runtimemetrics.Sample{{Name: series.source}}
		runtimemetrics.Read(sample)
		p.single(series.name, series.kind, series.help, sample[0].Value.Uint64())
	}
}
