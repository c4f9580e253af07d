// Package docs holds the manual, and the tests that keep it true: they compile every Go
// snippet, follow the tutorial, and check the protocol's vectors.
package docs
