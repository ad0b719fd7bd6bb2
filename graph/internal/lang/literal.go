package lang

import "strings"

// IntegerType returns the type of an integer literal in the languages that took C's suffixes: 1L is a long.
func IntegerType(text string) string {
	if strings.HasSuffix(text, "L") || strings.HasSuffix(text, "l") {
		return "long"
	}
	return "int"
}

// RealType is IntegerType for a literal with a point or an exponent: 1.5f is a float, and 1.5 a double.
func RealType(text string) string {
	if strings.HasSuffix(text, "F") || strings.HasSuffix(text, "f") {
		return "float"
	}
	return "double"
}
