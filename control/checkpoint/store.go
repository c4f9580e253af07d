package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// Store keeps named records in folders. It is safe for concurrent use.
type Store interface {
	// Put stores a record whole or not at all. Once it returns nil, the record survives a power cut.
	Put(ctx context.Context, folder, name string, record []byte) error
	// Get returns a record, or an error that is [io/fs.ErrNotExist] if there is none.
	Get(ctx context.Context, folder, name string) ([]byte, error)
	// List returns the names in a folder, or those of the folders if it is "".
	List(ctx context.Context, folder string) ([]string, error)
	// Delete removes a record, if it is there.
	Delete(ctx context.Context, folder, name string) error
}

// Open returns the store at a location: the path of a directory, or s3://BUCKET/PREFIX?endpoint=URL&region=NAME.
func Open(ctx context.Context, location string) (Store, error) {
	switch scheme, _, isURL := strings.Cut(location, "://"); {
	case !isURL:
		return OpenDir(location)
	case strings.EqualFold(scheme, "s3"):
		return openS3(ctx, location)
	default:
		return nil, fmt.Errorf("checkpoint: a store is a directory or s3://BUCKET/PREFIX, not %q", scheme+"://")
	}
}

const folderPrefix = "session-"

// folderOf spells a session's id in characters that mean nothing to a file
// system or a URL, and that stay distinct where letter case is ignored.
func folderOf(session string) string {
	folder := []byte(folderPrefix)
	for _, c := range []byte(session) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '-' {
			folder = append(folder, c)
		} else {
			folder = fmt.Appendf(folder, "_%02x", c)
		}
	}
	return string(folder)
}

// Sessions returns the ids of the sessions that have checkpoints in a store.
func Sessions(ctx context.Context, store Store) (ids []string, err error) {
	folders, err := store.List(ctx, "")
	for _, folder := range folders {
		id, _ := url.PathUnescape(strings.ReplaceAll(strings.TrimPrefix(folder, folderPrefix), "_", "%"))
		if folderOf(id) == folder {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// Remove deletes all of a session's checkpoints, the oldest first.
func Remove(ctx context.Context, store Store, session string) error {
	entries, err := list(ctx, store, folderOf(session))
	return errors.Join(err, remove(ctx, store, folderOf(session), entries))
}

func remove(ctx context.Context, store Store, folder string, entries []entry) error {
	for _, e := range entries {
		if err := store.Delete(ctx, folder, e.name()); err != nil {
			return err
		}
	}
	return nil
}

// entry is a record's place in its session's history.
type entry struct {
	epoch, sequence uint64
	delta           bool
}

func (e entry) name() string {
	kind := "full"
	if e.delta {
		kind = "delta"
	}
	return fmt.Sprintf("%010d-%010d.%s", e.epoch, e.sequence, kind)
}

func (e entry) compare(other entry) int {
	return cmp.Or(cmp.Compare(e.epoch, other.epoch), cmp.Compare(e.sequence, other.sequence))
}

// list returns a folder's records, the oldest first. It ignores anything else there.
func list(ctx context.Context, store Store, folder string) (entries []entry, err error) {
	names, err := store.List(ctx, folder)
	for _, name := range names {
		e := entry{delta: strings.HasSuffix(name, ".delta")}
		if _, err := fmt.Sscanf(name, "%d-%d.", &e.epoch, &e.sequence); err == nil && e.name() == name {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, entry.compare)
	return entries, err
}
