package settings

import (
	"errors"
	"time"
)

// Hive says where Hive's servers are.
type Hive struct {
	// ConfDir holds hive-site.xml. It stands in for HIVE_CONF_DIR, and that for Hadoop's folder.
	ConfDir string `yaml:"conf_dir"`
	// Metastores and Servers list what Howdah itself may contact besides what hive-site.xml names, as thrift:// and JDBC URLs.
	Metastores []string `yaml:"metastores"`
	Servers    []string `yaml:"servers"`
	// Map gives the JDBC URL at which a hive action runs, by the metastore that it names, or by "default" if it names none.
	Map map[string]string `yaml:"map"`
	// Wait is how long an action waits for a HiveServer2 that is down.
	Wait time.Duration `yaml:"wait"`
}

func (h *Hive) settle(home string) error {
	if h.ConfDir = fromHome(home, h.ConfDir); h.Wait < 0 {
		return errors.New("hive.wait must not be negative")
	}
	return nil
}
