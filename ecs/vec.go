package ecs

import "math"

// Vec3 is a point or a direction. A component whose fields are float32s named
// X, Y and Z converts to it and back, whatever its tags.
//
// Its products are rounded before they are added, so that every architecture
// gets the same bits.
type Vec3 struct{ X, Y, Z float32 }

// Add returns v + o.
func (v Vec3) Add(o Vec3) Vec3 { return Vec3{v.X + o.X, v.Y + o.Y, v.Z + o.Z} }

// Sub returns v - o.
func (v Vec3) Sub(o Vec3) Vec3 { return Vec3{v.X - o.X, v.Y - o.Y, v.Z - o.Z} }

// Scale returns v times s.
func (v Vec3) Scale(s float32) Vec3 {
	return Vec3{float32(v.X * s), float32(v.Y * s), float32(v.Z * s)}
}

// Dot returns the dot product.
func (v Vec3) Dot(o Vec3) float32 { return float32(v.X*o.X) + float32(v.Y*o.Y) + float32(v.Z*o.Z) }

// Len returns the length.
func (v Vec3) Len() float32 { return float32(math.Sqrt(float64(v.Dot(v)))) }

// Unit returns v at length 1, or zero if v is zero.
func (v Vec3) Unit() Vec3 {
	if length := v.Len(); length > 0 {
		return v.Scale(1 / length)
	}
	return Vec3{}
}

// Array returns X, Y and Z.
func (v Vec3) Array() [3]float32 { return [3]float32{v.X, v.Y, v.Z} }
