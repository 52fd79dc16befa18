package process

import "testing"

func TestJavaErrorCodes(t *testing.T) {
	for _, c := range []struct {
		status    int
		log, want string
	}{
		{1, "", "1"},
		{1, `Exception in thread "main" java.io.IOException`, "JA018"},
		{255, "", "JA019"},
		{127, "", "127"},
		{127, unstartableSign + "java: no such file", "JA018"},
	} {
		if got := ErrorCodes(JavaErrorCode)(c.status, c.log); got != c.want {
			t.Errorf("status %d after %q gave %s, want %s", c.status, c.log, got, c.want)
		}
	}
}
