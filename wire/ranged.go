package wire

import "slices"

// Ranged reports whether one of the plan's leaves travels in steps, and so has a finite range.
func (p *Plan) Ranged(leaf Leaf) bool {
	return slices.ContainsFunc(p.Fields, func(f Field) bool {
		return f.Offset == leaf.Offset && (f.coding == stepped || f.coding == wrapped)
	})
}
