package ecs

// AfterSystem sets a function to be called, with its place in [Game.Systems],
// after each system that runs on the server. Nil removes it.
func (r Raw) AfterSystem(done func(system int)) { r.world.afterSystem = done }
