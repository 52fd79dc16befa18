package runner

import (
	"github.com/howdah-dev/howdah/internal/settings"
	"github.com/howdah-dev/howdah/internal/storage"
)

// Site is the systems beyond this machine that jobs use. The zero Site has none.
type Site struct {
	Settings settings.Site
	Remotes  storage.Remotes
}

// OpenSite reads what the settings point to. It contacts nothing.
func OpenSite(config settings.Site) (Site, error) {
	return Site{Settings: config}, nil
}
