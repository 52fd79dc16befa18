package settings

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// The executors.
const (
	ExecutorLocal = "local"
	ExecutorYARN  = "yarn"
)

// Site is the settings that say where the systems that jobs use are. `howdah run` heeds them too.
type Site struct {
	Hadoop Hadoop `yaml:"hadoop"`
	// Executor is where processes run unless their job or action says. If it is empty, that is YARN when there is one.
	Executor string `yaml:"executor"`
	// Programs locates client programs that are not on the PATH, by name.
	Programs map[string]string `yaml:"programs"`
	// ShareLib is the URI or the local folder that holds Oozie's lib_<timestamp> folders.
	ShareLib string `yaml:"sharelib"`

	Hive Hive `yaml:"hive"`
	Mail Mail `yaml:"mail"`
	SSH  SSH  `yaml:"ssh"`
}

// Hadoop says how to reach a cluster.
type Hadoop struct {
	// ConfDir stands in for HADOOP_CONF_DIR. With "none" no cluster is used.
	ConfDir   string `yaml:"conf_dir"`
	Keytab    string `yaml:"keytab"`
	Principal string `yaml:"principal"`
	// Binary is the build of Howdah for the cluster's nodes, if they cannot run this one.
	Binary string `yaml:"binary"`
	// FileSystems lists those that jobs may use besides the ones that the cluster's configuration names.
	FileSystems []string `yaml:"file_systems"`
}

// NoCluster is the ConfDir that turns HADOOP_CONF_DIR off.
const NoCluster = "none"

// ReadSite is Read for a command that is no server.
func ReadSite(file string) (Site, error) {
	var s Settings
	err := s.load(file, func(home string) error { return s.Site.settle(home) })
	return s.Site, err
}

func (s *Site) settle(home string) error {
	s.Hadoop.Keytab, s.Hadoop.Binary = fromHome(home, s.Hadoop.Keytab), fromHome(home, s.Hadoop.Binary)
	if s.Hadoop.ConfDir != NoCluster {
		s.Hadoop.ConfDir = fromHome(home, s.Hadoop.ConfDir)
	}
	if !strings.Contains(s.ShareLib, ":/") {
		s.ShareLib = fromHome(home, s.ShareLib)
	}
	for name, place := range s.Programs {
		if strings.ContainsRune(place, filepath.Separator) {
			s.Programs[name] = fromHome(home, place)
		}
	}
	if s.Executor != "" && s.Executor != ExecutorLocal && s.Executor != ExecutorYARN {
		return fmt.Errorf("executor is %q; write %s or %s", s.Executor, ExecutorLocal, ExecutorYARN)
	}
	return errors.Join(s.Hive.settle(home), s.Mail.settle(home), s.SSH.settle(home))
}
