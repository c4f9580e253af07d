return remove(session(ARGV[1]))
