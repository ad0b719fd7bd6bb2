package graph

// ExtractFile lets tests make a parse fail.
var ExtractFile = &extractFile

// SpillSize lets tests move a small build's facts to the disk.
var SpillSize = &spillSize
