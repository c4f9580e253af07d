package registry

import (
	"container/list"
	"context"
	"maps"
	"sync"
	"time"
)

// Memory is the registry of a single process.
type Memory struct {
	now func() time.Time

	mu     sync.Mutex
	values map[string]value
	lists  map[string]*itemList
	pools  map[Pool]*pool
	swept  time.Time
}

type value struct {
	text  string
	until time.Time
}

type itemList struct {
	order list.List
	byID  map[string]*list.Element
	until time.Time
}

type pool struct {
	sessions map[string]*session
	open     map[string]*session // those that are listed and had room when last counted
}

type session struct {
	Report
	seated   map[string]bool
	reserved map[string]time.Time
	free     int
}

// NewMemory returns an empty registry whose keys lapse by a clock, such as [time.Now].
func NewMemory(now func() time.Time) *Memory {
	return &Memory{now: now, values: map[string]value{}, lists: map[string]*itemList{}, pools: map[Pool]*pool{}}
}

// lock also drops, once a minute, what has lapsed and would otherwise never be looked at again.
func (m *Memory) lock() (now time.Time) {
	m.mu.Lock()
	if now = m.now(); now.Sub(m.swept) < time.Minute {
		return now
	}
	m.swept = now
	maps.DeleteFunc(m.values, func(_ string, v value) bool { return !v.until.After(now) })
	maps.DeleteFunc(m.lists, func(_ string, l *itemList) bool { return !l.until.After(now) })
	for key, p := range m.pools {
		for id, s := range p.sessions {
			if now.Sub(s.Until) > retention {
				m.remove(key, id)
			}
		}
	}
	return now
}

func (m *Memory) get(key string, now time.Time) string {
	if v := m.values[key]; v.until.After(now) {
		return v.text
	}
	return ""
}

// Get implements [Registry].
func (m *Memory) Get(_ context.Context, key string) (string, error) {
	now := m.lock()
	defer m.mu.Unlock()
	return m.get(key, now), nil
}

// Swap implements [Registry].
func (m *Memory) Swap(_ context.Context, key, old, text string, ttl time.Duration) (string, error) {
	now := m.lock()
	defer m.mu.Unlock()
	found := m.get(key, now)
	if found == old && text == "" {
		delete(m.values, key)
	} else if found == old {
		m.values[key] = value{text, now.Add(ttl)}
	}
	return found, nil
}

// Renew implements [Registry].
func (m *Memory) Renew(_ context.Context, values map[string]string, ttl time.Duration) error {
	now := m.lock()
	defer m.mu.Unlock()
	for key, text := range values {
		m.values[key] = value{text, now.Add(ttl)}
	}
	return nil
}

// Put implements [Registry].
func (m *Memory) Put(_ context.Context, name string, item Item) error {
	now := m.lock()
	defer m.mu.Unlock()
	l := m.lists[name]
	if l == nil {
		l = &itemList{byID: map[string]*list.Element{}}
		m.lists[name] = l
	}
	if l.until = now.Add(retention); l.byID[item.ID] == nil {
		l.byID[item.ID] = l.order.PushBack(item)
	}
	l.byID[item.ID].Value = item
	return nil
}

// Items implements [Registry].
func (m *Memory) Items(_ context.Context, name string, limit int) (items []Item, _ error) {
	m.lock()
	defer m.mu.Unlock()
	if l := m.lists[name]; l != nil {
		for e := l.order.Front(); e != nil && len(items) < limit; e = e.Next() {
			items = append(items, e.Value.(Item))
		}
	}
	return items, nil
}

// Drop implements [Registry].
func (m *Memory) Drop(_ context.Context, name string, ids ...string) error {
	m.lock()
	defer m.mu.Unlock()
	for _, id := range ids {
		if l := m.lists[name]; l != nil && l.byID[id] != nil {
			l.order.Remove(l.byID[id])
			delete(l.byID, id)
		}
	}
	return nil
}
