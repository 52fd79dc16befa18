package hadoop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
)

// Service is a server, or several of which one is active.
type Service struct {
	// Name is for messages.
	Name      string
	Protocol  string
	Addresses []string

	tokenKind string
	// logicalName is the service of its tokens, if that is not its addresses.
	logicalName string
	// principalSetting names the setting that holds its Kerberos principal.
	principalSetting string
}

// NameNode returns the NameNodes for the authority of an hdfs URI: a name service, a host with or without a port,
// or "" for those of fs.defaultFS.
func (s *Site) NameNode(authority string) (Service, error) {
	if authority == "" {
		if authority = s.defaultNameNode(); authority == "" {
			return Service{}, errors.New("fs.defaultFS in core-site.xml is not an hdfs:// address")
		}
	}
	service := Service{
		Name: "the NameNode", Protocol: "org.apache.hadoop.hdfs.protocol.ClientProtocol",
		tokenKind: KindHDFS, principalSetting: "dfs.namenode.kerberos.principal",
	}
	name, _, _ := strings.Cut(authority, ":")
	for _, id := range s.Conf.List("dfs.ha.namenodes." + name) {
		setting := "dfs.namenode.rpc-address." + name + "." + id
		if s.Conf.Get(setting) == "" {
			return Service{}, fmt.Errorf("hdfs-site.xml lacks %s", setting)
		}
		service.logicalName = "ha-hdfs:" + name
		service.Addresses = append(service.Addresses, withPort(s.Conf.Get(setting), "8020"))
	}
	if service.Addresses == nil {
		service.Addresses = []string{withPort(cmp.Or(s.Conf.Get("dfs.namenode.rpc-address."+authority), authority), "8020")}
	}
	return service, nil
}

func (s *Site) defaultNameNode() string {
	uri, err := url.Parse(s.Conf.Get("fs.defaultFS"))
	if err != nil || uri.Scheme != "hdfs" {
		return ""
	}
	return uri.Host
}

// HasYARN reports whether the configuration names a ResourceManager.
func (s *Site) HasYARN() bool {
	_, err := s.ResourceManager()
	return err == nil
}

// ResourceManager returns the service that takes applications.
func (s *Site) ResourceManager() (Service, error) {
	return s.resourceManagers("address", "8032", "org.apache.hadoop.yarn.api.ApplicationClientProtocolPB", KindResourceManager)
}

// Scheduler returns the service that an application's master reports to.
func (s *Site) Scheduler() (Service, error) {
	return s.resourceManagers("scheduler.address", "8030", "org.apache.hadoop.yarn.api.ApplicationMasterProtocolPB", KindMaster)
}

func (s *Site) resourceManagers(setting, port, protocol, tokenKind string) (Service, error) {
	const prefix = "yarn.resourcemanager."
	service := Service{Name: "the ResourceManager", Protocol: protocol, tokenKind: tokenKind, principalSetting: prefix + "principal"}
	ids := []string{""}
	if s.Conf.Bool(prefix+"ha.enabled", false) {
		if ids = s.Conf.List(prefix + "ha.rm-ids"); ids == nil {
			return Service{}, errors.New("yarn-site.xml lacks " + prefix + "ha.rm-ids")
		}
	}
	for _, id := range ids {
		suffix := strings.TrimSuffix("."+id, ".")
		clientHost, _, _ := net.SplitHostPort(s.Conf.Get(prefix + "address" + suffix))
		address := cmp.Or(s.Conf.Get(prefix+setting+suffix), s.Conf.Get(prefix+"hostname"+suffix), clientHost)
		if address == "" {
			return Service{}, errors.New("yarn-site.xml lacks " + prefix + "hostname" + suffix)
		}
		service.Addresses = append(service.Addresses, withPort(address, port))
	}
	return service, nil
}

func (s *Site) jobHistory() (Service, error) {
	address := s.Conf.Get("mapreduce.jobhistory.address")
	if address == "" {
		return Service{}, errors.New("mapred-site.xml lacks mapreduce.jobhistory.address")
	}
	return Service{
		Name: "the job history server", Protocol: "org.apache.hadoop.mapreduce.v2.api.HSClientProtocolPB",
		Addresses: []string{withPort(address, "10020")}, tokenKind: KindJobHistory, principalSetting: "mapreduce.jobhistory.principal",
	}, nil
}

func withPort(address, port string) string {
	if _, _, err := net.SplitHostPort(address); err == nil {
		return address
	}
	return net.JoinHostPort(strings.Trim(address, "[]"), port)
}

// tokenService returns the name under which Java's clients look for a service's token.
func (s *Site) tokenService(ctx context.Context, service Service) string {
	if service.logicalName != "" {
		return service.logicalName
	}
	names := slices.Clone(service.Addresses)
	for i, address := range names {
		names[i] = strings.ToLower(address)
		if host, port, _ := net.SplitHostPort(address); s.Conf.Bool("hadoop.security.token.service.use_ip", true) {
			if found, err := net.DefaultResolver.LookupIP(ctx, "ip4", host); err == nil {
				names[i] = net.JoinHostPort(found[0].String(), port)
			}
		}
	}
	return strings.Join(names, ",")
}

// HeldToken returns the token of Options.TokenFile that is for a service.
func (s *Site) HeldToken(ctx context.Context, service Service) (Token, bool) {
	for _, token := range s.held {
		// A master's token comes with no service, and there is one ResourceManager.
		if token.Kind == service.tokenKind && (token.Kind != KindHDFS || token.Service == s.tokenService(ctx, service)) {
			return token, true
		}
	}
	return Token{}, false
}
