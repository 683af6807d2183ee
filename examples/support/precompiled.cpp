// The examples' precompiled header is built for this file.
