package crowd

import "github.com/tickwire/tickwire/client"

// Bot presses keys and moves the mouse, and never looks at the world.
func Bot(v *client.View) Input {
	in, random := client.Memory[Input](v), v.Rand()
	if random.IntN(20) == 0 {
		in.Forward, in.Strafe = int8(random.IntN(3)-1), int8(random.IntN(3)-1)
	}
	in.Yaw = wrap(float64(in.Yaw) + 0.02*random.NormFloat64())
	return *in
}
