//go:build integration

package main

import "testing"

func TestJavaScripts(t *testing.T) { runScripts(t, "testdata/java") }
