package checkpoint

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

const (
	// block is the shortest run that is worth an edit, and the spacing of those that are indexed.
	block = 16
	// maxStride bounds how fast the search skips through bytes that are all new.
	maxStride = 31
)

var errBadEdit = errors.New("an edit is out of bounds")

// differ finds the runs of an image that are anywhere in its base, so that a
// delta stays small when a new row shifts all that follows it.
type differ struct {
	index []uint32 // by the hash of a block, where the base has one
	shift int
	edits []byte
}

// diff returns the edits that make image of base. They are valid until the next call.
func (d *differ) diff(base, image []byte) []byte {
	d.edits, d.index = d.edits[:0], d.index[:0]
	done, drift := 0, 0 // drift is how much later the last run lay in base than in image
	for at, misses := 0, 0; at+block <= len(image); {
		from := at + drift
		if !sameBlock(base, from, image[at:]) {
			// Most changes are in place, and should not cost an index.
			if misses++; misses > block {
				from = d.find(base, image[at:])
			}
			if !sameBlock(base, from, image[at:]) {
				at += min(misses>>5|1, maxStride) // an odd stride meets every alignment
				continue
			}
		}
		for at > done && from > 0 && image[at-1] == base[from-1] {
			at, from = at-1, from-1
		}
		length := commonPrefix(base[from:], image[at:])
		d.edit(image[done:at], from-at-drift, length)
		done, drift = at+length, from-at
		at, misses = done, 0
	}
	if done < len(image) {
		d.edit(image[done:], 0, 0)
	}
	return d.edits
}

func (d *differ) edit(fresh []byte, seek, length int) {
	d.edits = append(binary.AppendUvarint(d.edits, uint64(len(fresh))), fresh...)
	d.edits = binary.AppendVarint(binary.AppendUvarint(d.edits, uint64(length)), int64(seek))
}

// find returns where base may have the block that starts wanted.
func (d *differ) find(base, wanted []byte) int {
	if len(d.index) == 0 {
		width := bits.Len(uint(len(base) / block))
		d.index, d.shift = append(d.index, make([]uint32, 1<<width)...), 64-width
		for at := len(base)&^(block-1) - block; at >= 0; at -= block { // the first of equals wins, having the most after it
			d.index[d.hash(base[at:])] = uint32(at)
		}
	}
	return int(d.index[d.hash(wanted)])
}

func (d *differ) hash(b []byte) uint64 {
	return (binary.LittleEndian.Uint64(b)*0x9E3779B97F4A7C15 + binary.LittleEndian.Uint64(b[8:])*0xC2B2AE3D27D4EB4F) >> d.shift
}

func sameBlock(base []byte, from int, wanted []byte) bool {
	return from+block <= len(base) && [block]byte(base[from:]) == [block]byte(wanted)
}

func commonPrefix(a, b []byte) (n int) {
	for n+block <= len(b) && sameBlock(a, n, b[n:]) {
		n += block
	}
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// patch appends to an empty image what edits make of base, up to size bytes.
func patch(image, base, edits []byte, size int) ([]byte, error) {
	for drift := int64(0); len(edits) > 0; {
		fresh, n := binary.Uvarint(edits)
		if n <= 0 || fresh > uint64(min(len(edits)-n, size-len(image))) {
			return image, errBadEdit
		}
		image, edits = append(image, edits[n:][:fresh]...), edits[n:][fresh:]
		length, n := binary.Uvarint(edits)
		seek, m := binary.Varint(edits[max(n, 0):])
		if n <= 0 || m <= 0 || length > uint64(size-len(image)) {
			return image, errBadEdit
		}
		if edits, drift = edits[n+m:], drift+seek; length == 0 {
			continue
		}
		from := int64(len(image)) + drift
		if from < 0 || from > int64(len(base))-int64(length) {
			return image, errBadEdit
		}
		image = append(image, base[from:][:length]...)
	}
	return image, nil
}
