package runner

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/howdah-dev/howdah/internal/executor/yarn"
	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/hive"
	"github.com/howdah-dev/howdah/internal/hive/hcat"
	"github.com/howdah-dev/howdah/internal/secret"
	"github.com/howdah-dev/howdah/internal/settings"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/remote"
)

// Site is the systems beyond this machine that jobs use. The zero Site has none.
type Site struct {
	Settings settings.Site
	// Hadoop has no ConfDir if there is no cluster.
	Hadoop  *hadoop.Site
	Hive    *hive.Site
	Remotes storage.Remotes
	// YARN is nil if the cluster has none.
	YARN *yarn.Executor
}

var errNoYARN = errors.New("no ResourceManager is set up; see HADOOP_CONF_DIR, or hadoop.conf_dir in howdah.yaml")

// OpenSite reads what the settings point to. It contacts nothing.
func OpenSite(config settings.Site) (site Site, err error) {
	dir := cmp.Or(config.Hadoop.ConfDir, os.Getenv("HADOOP_CONF_DIR"))
	if dir == settings.NoCluster {
		dir = ""
	} else if dir != "" {
		if dir, err = filepath.Abs(dir); err != nil { // steps run in folders of their own
			return site, err
		}
	}
	site.Settings = config
	if site.Hadoop, err = hadoop.Open(hadoop.Options{ConfDir: dir, Keytab: config.Hadoop.Keytab, Principal: config.Hadoop.Principal}); err != nil {
		return site, fmt.Errorf("the Hadoop configuration: %w", err)
	}
	if site.Hive, err = hive.Open(config.Hive, site.Hadoop); err != nil {
		return site, err
	}
	site.Remotes = hcat.New(site.Hive, remote.New(site.Hadoop, config.Hadoop.FileSystems...))
	if site.Hadoop.HasYARN() {
		site.YARN = yarn.New(site.Hadoop, site.Remotes, yarn.Options{Binary: config.Hadoop.Binary})
	} else if config.Executor == settings.ExecutorYARN {
		return site, fmt.Errorf("the executor is %s, but %w", config.Executor, errNoYARN)
	}
	return site, nil
}

// Close lets go of the systems. What runs on them goes on.
func (s Site) Close() {
	if s.YARN != nil {
		s.YARN.Close()
	}
	if metastores, ok := s.Remotes.(*hcat.Remotes); ok {
		metastores.Close()
	}
	if s.Hadoop != nil {
		s.Hadoop.Close()
	}
}

// Master is the whole process of a YARN application's master. It returns the exit status.
func Master(args []string) int {
	return yarn.Master(args, func(site *hadoop.Site) (storage.Remotes, error) { return remote.New(site), nil })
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
