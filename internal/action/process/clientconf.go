package process

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/secret"
)

// ConfDir is the folder in the working folder that stands in for HADOOP_CONF_DIR. It is how the
// attempt's tag reaches the jobs of a program that knows nothing of the action's configuration.
const ConfDir = ".hadoop-conf"

// TokenFile names the file with the user's delegation tokens, under Kerberos.
const TokenFile = "HADOOP_TOKEN_FILE_LOCATION" //nolint:gosec // a variable's name

// siteFile is one of Hadoop's configuration files.
type siteFile struct {
	Inner      string `xml:",innerxml"`
	Properties []struct {
		Name  string `xml:"name"`
		Value string `xml:"value"`
	} `xml:"property"`
	// opening is the file up to its closing tag.
	opening []byte
}

// configureClients completes the action's configuration with this machine's, and makes ConfDir.
func (c *Command) configureClients() error {
	siteDir := os.Getenv("HADOOP_CONF_DIR")
	if siteDir == "" || !c.OnCluster && !c.WholeConf {
		return nil
	}
	files, site := map[string]siteFile{}, props.Map{}
	for _, name := range []string{"core-site.xml", "hdfs-site.xml", "mapred-site.xml", "yarn-site.xml"} {
		file, err := readSiteFile(filepath.Join(siteDir, name))
		if err != nil {
			return fmt.Errorf("read %s: %w", filepath.Join(siteDir, name), err)
		}
		files[name] = file
		for _, property := range file.Properties {
			site[strings.TrimSpace(property.Name)] = property.Value
		}
	}
	// With several ResourceManagers, a workflow names one of them or none, and the clients must know them all.
	if _, _, err := net.SplitHostPort(c.ResourceManager); err == nil && !strings.EqualFold(strings.TrimSpace(site["yarn.resourcemanager.ha.enabled"]), "true") {
		c.Conf["yarn.resourcemanager.address"] = c.ResourceManager
	}
	if err := errors.Join(c.writeConfDir(siteDir, files), c.tagSpark(), c.nameUser()); err != nil {
		return err
	}
	// ConfDir must not have this, since Spark takes that folder to other machines.
	if tokens := os.Getenv(TokenFile); tokens != "" {
		c.Conf["mapreduce.job.credentials.binary"], c.Conf["tez.credentials.path"] = tokens, tokens
	}
	// The action's come last, so that one under an old name wins over the site's under the new one.
	maps.DeleteFunc(site, func(name, _ string) bool { _, set := c.Conf[name]; return set || secret.IsName(name) })
	return replaceFile(action.ConfFile, extend([]byte(strings.TrimSuffix(props.FormatXML(site), "</configuration>")), c.Conf))
}

func readSiteFile(name string) (file siteFile, err error) {
	file.opening = []byte("<configuration>\n")
	content, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	} else if err != nil {
		return file, err
	}
	decoder := xml.NewDecoder(bytes.NewReader(content))
	// The bytes are kept as they are, with their entities, for Hadoop to read.
	decoder.Strict, decoder.CharsetReader = false, func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	if err = decoder.Decode(&file); err == nil && file.Inner != "" {
		file.opening = content[:bytes.LastIndex(content[:decoder.InputOffset()], []byte("</"))]
	}
	return file, err
}

func extend(opening []byte, conf props.Map) []byte {
	return fmt.Appendf(nil, "%s%s\n", opening, strings.TrimPrefix(props.FormatXML(conf), "<configuration>\n"))
}

// replaceFile does not write through a link, as a container's files may be.
func replaceFile(name string, content []byte) error {
	if err := os.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(name, content, 0o600)
}

// writeConfDir links to all that the site has, but extends its files. Hadoop reads them in no fixed order, so each is.
func (c *Command) writeConfDir(siteDir string, files map[string]siteFile) error {
	added := c.Conf
	if !c.WholeConf {
		added = props.Map{}
		for _, name := range []string{MapReduceTags, TezTags, keepTokens, "oozie.job.id", "oozie.action.id"} {
			added[name] = c.Conf[name]
		}
	}
	siteDir, err := filepath.Abs(siteDir)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(siteDir)
	if err != nil {
		return fmt.Errorf("read HADOOP_CONF_DIR: %w", err)
	}
	dir := filepath.Join(workingFolder(), ConfDir)
	err = os.Mkdir(dir, 0o700)
	for _, entry := range entries {
		if _, extended := files[entry.Name()]; !extended {
			err = errors.Join(err, os.Symlink(filepath.Join(siteDir, entry.Name()), filepath.Join(dir, entry.Name())))
		}
	}
	for name, file := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), extend(file.opening, added), 0o600))
	}
	if os.Getenv("YARN_CONF_DIR") != "" { // where it is set, `yarn jar` prefers it
		err = errors.Join(err, os.Setenv("YARN_CONF_DIR", dir))
	}
	return errors.Join(err, os.Setenv("HADOOP_CONF_DIR", dir))
}

// tagSpark reaches a plain spark-submit, which takes its JVM's spark.* properties for defaults.
func (c *Command) tagSpark() error {
	if !c.OnCluster {
		return nil
	}
	return AppendEnv("SPARK_SUBMIT_OPTS", " ", QuoteOption("-D"+SparkTags+"="+c.Conf[SparkTags]))
}

// ProxyUser is the variable that gives a client with only tokens its user's name.
const ProxyUser = "HADOOP_PROXY_USER"

// nameUser keeps a client from taking itself for the machine's account, and staging its jobs in that account's folder.
// The cluster goes by the tokens, so this grants nothing.
func (c *Command) nameUser() error {
	name := c.Conf["user.name"]
	if os.Getenv(TokenFile) == "" || os.Getenv(ProxyUser) != "" || name == "" {
		return nil
	}
	account := os.Getenv("USER") // for an account that is only in a directory service
	if current, err := user.Current(); err == nil {
		account = current.Username
	}
	if account == name {
		return nil
	}
	return os.Setenv(ProxyUser, name)
}

// AppendEnv adds a value to the end of one of this process's variables.
func AppendEnv(name, separator, value string) error {
	return os.Setenv(name, strings.TrimPrefix(os.Getenv(name)+separator+value, separator))
}
