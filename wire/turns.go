package wire

// Turns reports whether the field is an angle or a quaternion.
func (f *Field) Turns() bool { return f.angle || f.coding >= smallestThree }
