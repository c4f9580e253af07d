// Package systems declares a game's networking policy: who sees what, how
// often, and within how many bytes. Its functions are options for ecs.Define.
//
// The passes that carry the policy out are in the packages below it, which a
// session runs and a game does not need to import.
package systems
