package service

import (
	"context"

	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/runner"
)

// Finding is how one system stands.
type Finding = runner.Finding

// Examine tries the systems that the settings name, as user, or as this account if that is "".
func (s Service) Examine(ctx context.Context, user string) []Finding {
	defer s.site.Close()
	return runner.New(s.Home, s.site, nil).Examine(ctx, WithUser(props.Map{"user.name": user}).Get("user.name"))
}
