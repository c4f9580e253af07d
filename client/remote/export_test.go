package remote

import "github.com/tickwire/tickwire/netio/link"

// SetLoss has a connection lose a share of what arrives from now on.
func SetLoss(c *Conn, share float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.down.SetSpec(link.Spec{Loss: share})
}
