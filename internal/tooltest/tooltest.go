// Package tooltest finds the outside programs that some tests need.
package tooltest

import (
	"cmp"
	"context"
	"flag"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

const browserTimeout = 3 * time.Minute

// Need returns the path of a program on PATH. Without it the test is skipped or, when CI is "true", fails.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	switch {
	case err == nil:
	case os.Getenv("CI") == "true":
		t.Fatalf("CI must not skip this test: %v", err)
	default:
		t.Skipf("skipped, since %s is not installed", program)
	}
	return path
}

// SideBySide lets more parallel tests run at once than there are cores, unless -parallel
// says otherwise. It is for the TestMain of a package whose tests mostly wait.
func SideBySide() { _ = flag.Set("test.parallel", "8") }

// FreePorts returns different TCP ports of the loopback address, for a program that cannot be told to pick its own.
func FreePorts(t testing.TB, count int) (ports []string) {
	for range count {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = listener.Close() }()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

// FreeAddress is [FreePorts] for one port, with its host.
func FreeAddress(t testing.TB) string { return "127.0.0.1:" + FreePorts(t, 1)[0] }

// LogFile returns a file for other processes' output, whose end is shown if the test fails.
func LogFile(t testing.TB) *os.File {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if text, _ := os.ReadFile(file.Name()); t.Failed() {
			t.Logf("the log ends:\n%s", text[max(len(text)-6000, 0):])
		}
		_ = file.Close()
	})
	return file
}

// Chromium returns a tab of a headless browser, which closes when the test ends. It skips
// as [Need] does. The variable CHROMIUM names the program, if it is not "chromium".
func Chromium(t testing.TB, options ...chromedp.ExecAllocatorOption) context.Context {
	t.Helper()
	options = slices.Concat(chromedp.DefaultExecAllocatorOptions[:], options, []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(Need(t, cmp.Or(os.Getenv("CHROMIUM"), "chromium"))), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // it will not start as root otherwise
	})
	ctx, cancel := context.WithTimeout(context.Background(), browserTimeout)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}
