package review

import (
	"testing"

	"autoresearch/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
