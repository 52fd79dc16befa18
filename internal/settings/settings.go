// Package settings reads a server's howdah.yaml.
package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/howdah-dev/howdah/internal/storage"
)

// Settings are all optional. A relative file name starts at the home.
type Settings struct {
	Site `yaml:",inline"`

	Listen   string `yaml:"listen"`
	Parallel int    `yaml:"parallel"`
	// MaxRuns is how many runs may be under way. More wait on disk.
	MaxRuns int `yaml:"max_runs"`
	// Pools gives each pool's number of slots.
	Pools map[string]int `yaml:"pools"`
	// Inputs says how often a remote path that is waited for is looked for, and bounds the calls to each file system.
	Inputs struct {
		Poll           time.Duration `yaml:"poll"`
		CallsPerSecond int           `yaml:"calls_per_second"`
	} `yaml:"inputs"`
	TLS struct {
		Certificate string `yaml:"certificate"`
		Key         string `yaml:"key"`
	} `yaml:"tls"`
	// AllowCleartext lets the server listen beyond loopback without TLS.
	AllowCleartext bool `yaml:"allow_cleartext"`
	// Hosts are the names that clients may call the server by, beyond its own.
	Hosts  []string       `yaml:"hosts"`
	Mounts storage.Mounts `yaml:"mounts"`
	// Environment names variables that steps inherit, beyond the usual ones.
	Environment []string `yaml:"environment"`
	Retention   struct {
		Keep Age `yaml:"keep"`
		// Archive is a folder to which runs are written before they are purged.
		Archive string `yaml:"archive"`
	} `yaml:"retention"`
}

// Age is a duration that may be written in days, as in 90d. With "forever" it is 0.
type Age time.Duration

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Age) UnmarshalText(text []byte) error {
	duration, err := time.ParseDuration(string(text))
	if days, ok := strings.CutSuffix(string(text), "d"); ok {
		var count uint64
		count, err = strconv.ParseUint(days, 10, 16)
		duration = time.Duration(count) * 24 * time.Hour
	}
	// 3m could be minutes or months.
	if string(text) != "forever" && (err != nil || duration <= 0 || strings.HasSuffix(string(text), "m")) {
		return fmt.Errorf("retention.keep is %q; write it like 90d or 12h, or as forever", text)
	}
	*a = Age(duration)
	return nil
}

// Read returns the defaults, overlaid with the file if there is one.
func Read(file string, parallel int) (Settings, error) {
	s := Settings{Listen: "127.0.0.1:11000", Parallel: parallel, MaxRuns: 1000}
	s.Retention.Keep = Age(90 * 24 * time.Hour)
	s.Inputs.Poll, s.Inputs.CallsPerSecond = 4*time.Second, 1000
	err := s.load(file, s.settle)
	return s, err
}

func (s *Settings) load(file string, settle func(home string) error) error {
	data, err := os.ReadFile(file)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	}
	// Decoding a file of nothing but comments would wipe the defaults.
	var content any
	if err == nil {
		err = yaml.Unmarshal(data, &content)
	}
	if err == nil && content != nil {
		err = yaml.UnmarshalWithOptions(data, s, yaml.Strict())
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = settle(filepath.Dir(file))
	}
	if err != nil {
		return fmt.Errorf("%s: %s", file, yaml.FormatError(err, false, false))
	}
	return nil
}

func fromHome(home, name string) string {
	if name == "" || filepath.IsAbs(name) || strings.HasPrefix(name, "~") {
		return storage.ExpandHome(name)
	}
	return filepath.Join(home, name)
}

func (s *Settings) settle(home string) error {
	s.TLS.Certificate, s.TLS.Key, s.Retention.Archive = fromHome(home, s.TLS.Certificate), fromHome(home, s.TLS.Key), fromHome(home, s.Retention.Archive)
	mounts := storage.Mounts{}
	for uri, dir := range s.Mounts {
		uri, dir, err := storage.ParseMount(uri + "=" + fromHome(home, dir))
		if err != nil {
			return err
		}
		mounts[uri] = dir
	}
	pools := map[string]int{}
	for name, slots := range s.Pools {
		if pools[name] = slots; slots < 1 || name == "" {
			return fmt.Errorf("the pool %q must have a name and at least 1 slot", name)
		}
	}
	switch s.Mounts, s.Pools = mounts, pools; {
	case s.Inputs.Poll < 10*time.Millisecond || s.Inputs.CallsPerSecond < 1:
		return errors.New("inputs.poll must be a duration of at least 10ms, and inputs.calls_per_second at least 1")
	case s.Parallel < 1 || s.MaxRuns < 1:
		return errors.New("parallel and max_runs must be at least 1")
	case (s.TLS.Certificate == "") != (s.TLS.Key == ""):
		return errors.New("tls needs both a certificate and a key")
	}
	return s.Site.settle(home)
}
