package config

// Telemetry says where the record of players' inputs and outcomes goes, and what is done about implausible play. It is off by default.
type Telemetry struct {
	// To is a directory, or a redis:// URL.
	To string `toml:"to" secret:"url" help:"Stream inputs and outcomes to a directory or a redis:// URL." arg:"PLACE" roles:"serve demo"`
	// MB bounds the directory, by default to 1,024 MiB. Batches bounds the Redis stream, by default to about 10,000, each a second of one session.
	MB      int `toml:"mb"`
	Batches int `toml:"batches"`
	// Flags is "log" or "kick", to have the server itself check speed and accuracy. It needs no To.
	Flags string `toml:"flags" help:"Check speed and accuracy, and log or kick those who fail." arg:"log|kick" roles:"serve demo"`
	// MaxSpeed and MaxAccuracy replace the limits that the game declares.
	MaxSpeed    float64 `toml:"max_speed"`
	MaxAccuracy float64 `toml:"max_accuracy"`
}
