package e2e_test

import (
	"bufio"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// ownRing is how far across the canvas the player's white ring is drawn, from 0 to 1; it is negative without one.
const ownRing = `(() => {
	const canvas = document.querySelector("canvas");
	const pixels = new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
	return pixels.indexOf(0xffffffff) % canvas.width / canvas.width;
})()`

// The starter's own binary must find its source, compile its browser client and serve its page.
func TestChromiumPlaysTheStarterWithItsBots(t *testing.T) {
	page, program := openTab(t), filepath.Join(t.TempDir(), "starter.exe")
	defer page.checkConduct()
	output, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, "../scaffold/starter").CombinedOutput()
	require.NoError(t, err, "%s", output)

	demo := exec.CommandContext(t.Context(), program, "demo", "--data", t.TempDir())
	demo.Stderr = t.Output()
	stdout, err := demo.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, demo.Start())
	t.Cleanup(func() { _ = demo.Wait() })
	var url string
	for lines := bufio.NewScanner(stdout); url == "" && lines.Scan(); {
		url = regexp.MustCompile(`http://\S+`).FindString(lines.Text())
	}

	page.do(chromedp.Navigate(url))
	page.until(`document.querySelector("#status").textContent.startsWith("playing · 100 in view")`)
	page.until(ownRing + " > 0")
	start, key := eval[float64](page, ownRing), "KeyD"
	if start > 0.5 {
		key = "KeyA"
	}
	defer page.hold(key)()
	page.until(fmt.Sprintf("Math.abs(%s - %v) > 0.05", ownRing, start))
}
