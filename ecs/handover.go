package ecs

// ShowEmptyPages gives the newest frame a page wherever it has none. A restored
// world needs that for clients that still hold entities which were in them.
func (f *Frames) ShowEmptyPages() {
	for number, page := range f.newest.Pages {
		if page == nil {
			f.newest.Pages[number] = f.pool.blank
		}
	}
}
