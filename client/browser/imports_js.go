package browser

import "unsafe"

// These are engine.js's. They carry what passes in every frame, since a call through syscall/js costs far more.

//go:wasmimport tickwire readInput
func readInput(to *float64)

//go:wasmimport tickwire readDatagram
func readDatagram(to *byte, room uint32) (size uint32)

//go:wasmimport tickwire writeDatagram
func writeDatagram(from *byte, size uint32)

//go:wasmimport tickwire writeFrame
func writeFrame(from *byte, size uint32)

func sendDatagram(datagram []byte) { writeDatagram(unsafe.SliceData(datagram), uint32(len(datagram))) }

// handFrame has a frame copied out. A view of wasm memory would go empty whenever that memory grew.
func handFrame(block []byte) {
	if block != nil {
		writeFrame(unsafe.SliceData(block), uint32(len(block)))
	}
}
