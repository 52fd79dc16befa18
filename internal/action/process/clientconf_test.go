package process

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/props"
)

func propertiesIn(t *testing.T, name string) props.Map {
	t.Helper()
	file, err := readSiteFile(name)
	if err != nil {
		t.Fatal(err)
	}
	found := props.Map{}
	for _, property := range file.Properties {
		found[property.Name] = property.Value
	}
	return found
}

func TestConfigureClients(t *testing.T) {
	const address, tokens = "yarn.resourcemanager.address", "mapreduce.job.credentials.binary"
	for highlyAvailable, wantAddress := range map[string]string{"true": "", "false": "rm:8032"} {
		t.Run("ha="+highlyAvailable, func(t *testing.T) {
			site := t.TempDir()
			for name, content := range map[string]string{
				"core-site.xml":   "\uFEFF<?xml version='1.0'?>\r\n<configuration><property><name>site</name><value>a&amp;b</value></property></configuration><!-- </configuration> -->",
				"mapred-site.xml": "<configuration/>",
				"yarn-site.xml":   props.FormatXML(props.Map{"yarn.resourcemanager.ha.enabled": highlyAvailable}),
				"hadoop-env.sh":   "kept",
			} {
				if err := os.WriteFile(filepath.Join(site, name), []byte(content), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			t.Chdir(t.TempDir())
			t.Setenv("HADOOP_CONF_DIR", site)
			t.Setenv("SPARK_SUBMIT_OPTS", "-Dmine")
			t.Setenv(TokenFile, "/tokens")
			c := Command{OnCluster: true, ResourceManager: "rm:8032", Conf: props.Map{MapReduceTags: "tag", SparkTags: "a b,tag", "own": "1"}}
			if err := c.configureClients(); err != nil {
				t.Fatal(err)
			}

			if conf := propertiesIn(t, action.ConfFile); conf["site"] != "a&b" || conf["own"] != "1" || conf[address] != wantAddress || conf[tokens] != "/tokens" {
				t.Errorf("the action's configuration is %v", conf)
			}
			dir := os.Getenv("HADOOP_CONF_DIR")
			for name, wantSite := range map[string]string{"core-site.xml": "a&b", "mapred-site.xml": "", "hdfs-site.xml": ""} {
				if conf := propertiesIn(t, filepath.Join(dir, name)); conf[MapReduceTags] != "tag" || conf["site"] != wantSite || conf["own"]+conf[tokens] != "" {
					t.Errorf("%s holds %v", name, conf)
				}
			}
			if kept, err := os.ReadFile(filepath.Join(dir, "hadoop-env.sh")); string(kept) != "kept" {
				t.Errorf("hadoop-env.sh holds %q: %v", kept, err)
			}
			if conf := propertiesIn(t, filepath.Join(site, "core-site.xml")); len(conf) != 1 {
				t.Errorf("the site's own file now holds %v", conf)
			}
			if got := os.Getenv("SPARK_SUBMIT_OPTS"); got != `-Dmine "-Dspark.yarn.tags=a b,tag"` {
				t.Errorf("SPARK_SUBMIT_OPTS is %s", got)
			}
		})
	}
}
