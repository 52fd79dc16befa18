package settings

import (
	"errors"
	"time"
)

// SSH is the ssh section of howdah.yaml.
type SSH struct {
	Keys       []string `yaml:"keys"`
	KnownHosts string   `yaml:"known_hosts"`
	Config     string   `yaml:"config"`
	// OnlyAsJobUser keeps a job from signing in as anyone else.
	OnlyAsJobUser bool          `yaml:"only_as_job_user"`
	ConnectFor    time.Duration `yaml:"connect_for"`
	AbandonAfter  time.Duration `yaml:"abandon_after"`
}

func (s *SSH) settle(home string) error {
	s.KnownHosts, s.Config = fromHome(home, s.KnownHosts), fromHome(home, s.Config)
	for i, key := range s.Keys {
		s.Keys[i] = fromHome(home, key)
	}
	if s.ConnectFor != 0 && s.ConnectFor < time.Second || s.AbandonAfter != 0 && s.AbandonAfter < 3*time.Second {
		return errors.New("ssh.connect_for must be a duration of at least 1s, and ssh.abandon_after of at least 3s")
	}
	return nil
}
