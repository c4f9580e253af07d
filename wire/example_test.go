package wire_test

import (
	"fmt"
	"reflect"

	"github.com/tickwire/tickwire/wire"
)

func ExamplePlan() {
	type Player struct {
		X  float32 `net:"min=-512,max=512,step=1/64"`
		HP uint8   `net:"max=100"`
	}
	plan, err := wire.NewPlan(reflect.TypeFor[Player]())
	if err != nil {
		panic(err)
	}
	sent, received := Player{X: 1.26, HP: 250}, Player{}
	lanes := make([]int32, len(plan.Lanes))
	plan.Quantize(lanes, wire.Bytes(&sent))
	plan.Dequantize(wire.Bytes(&received), lanes)
	fmt.Println(received, "in", plan.Lanes[0].Bits+plan.Lanes[1].Bits, "bits")
	// Output: {1.265625 100} in 24 bits
}

func ExampleNewPlan() {
	type Pos struct {
		X float32 `net:"max=512"`
	}
	_, err := wire.NewPlan(reflect.TypeFor[Pos]())
	fmt.Println(err)
	// Output: field Pos.X: a ranged float needs a step, such as step=1/64
}
