package graph

// ExtractFile lets tests make a parse fail.
var ExtractFile = &extractFile
