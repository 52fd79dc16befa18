package runner

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/secret"
	"github.com/howdah-dev/howdah/internal/settings"
	"github.com/howdah-dev/howdah/internal/storage"
)

// Site is the systems beyond this machine that jobs use. The zero Site has none.
type Site struct {
	Settings settings.Site
	// Hadoop has no ConfDir if there is no cluster.
	Hadoop  *hadoop.Site
	Remotes storage.Remotes
}

// OpenSite reads what the settings point to. It contacts nothing.
func OpenSite(config settings.Site) (site Site, err error) {
	dir := cmp.Or(config.Hadoop.ConfDir, os.Getenv("HADOOP_CONF_DIR"))
	if dir == settings.NoCluster {
		dir = ""
	}
	site.Settings = config
	if site.Hadoop, err = hadoop.Open(hadoop.Options{ConfDir: dir, Keytab: config.Hadoop.Keytab, Principal: config.Hadoop.Principal}); err != nil {
		return site, fmt.Errorf("the Hadoop configuration: %w", err)
	}
	return site, nil
}

func (s Site) hasCluster() bool { return s.Hadoop != nil && s.Hadoop.ConfDir != "" }

// setting is hadoop:conf. Like Oozie's, it gives "" for what is not set.
func (s Site) setting(name string) (string, error) {
	switch {
	case !s.hasCluster():
		return "", errors.New("no Hadoop cluster is set up; set HADOOP_CONF_DIR, or hadoop.conf_dir in howdah.yaml")
	case secret.IsName(name):
		return "", errors.New("a job may not read the cluster's secrets")
	}
	return s.Hadoop.Conf.Get(name), nil
}
