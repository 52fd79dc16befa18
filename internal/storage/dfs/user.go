package dfs

import (
	"cmp"
	"path"

	"github.com/howdah-dev/howdah/internal/hadoop"
)

// ActingUser returns user, or the site's own if that is "".
func ActingUser(site *hadoop.Site, user string) (string, error) {
	if user != "" {
		return user, nil
	}
	user, err := site.User()
	return user, OwnFailure(err)
}

// Homes returns the folder that holds the users' homes.
func Homes(setting func(string) string) string {
	return path.Join("/", cmp.Or(setting("dfs.user.home.dir.prefix"), "/user"))
}
