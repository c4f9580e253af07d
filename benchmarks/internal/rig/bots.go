package rig

import (
	"context"
	"fmt"
	"sync"

	"github.com/tickwire/tickwire/internal/load"
)

// Bots returns the clients of "tickwire bots", who leave what they saw in report.
func Bots(url string, plan load.Plan, report *load.Report) Clients {
	return func(ctx context.Context, joined func()) (err error) {
		joined = sync.OnceFunc(joined)
		*report, err = load.Bots(ctx, url, plan, func(r load.Report) {
			if r.Seconds > 0 {
				joined()
			}
		})
		if err == nil && (report.Tiers.Good != plan.Players || report.Desyncs > 0) {
			err = fmt.Errorf("not every bot was served in full:\n%v", *report)
		}
		return err
	}
}
