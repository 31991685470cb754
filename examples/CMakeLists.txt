# Small programs that use the C++ API: see headrace_add_example in cmake/Tests.cmake.
headrace_add_example(core core/streams.cpp EXPECT "total 29, most 11.5.so far 2.5 2.5 13.5 17.5 17.5 29.wet 2.5 11 4 11.5.wettest 11.5 11 4.on days 5 2 3")
headrace_add_example(seq seq/align.cpp EXPECT "score 19 at 4: 6=1X5=")
headrace_add_example(seq seq/ranks.cpp ARGUMENTS examples/seq/mt_human.fa examples/seq/mt_orang.fa EXPECT "score 20288")
headrace_add_example(seq seq/search.cpp EXPECT "mouse scores 194: 5=2X2=1X2=2X6=1X20=1X1=")
headrace_add_example(seq seq/grep.cpp ARGUMENTS examples/seq/mt_human.fa EXPECT "2:GATCACAGGT.*lines: 1")
headrace_add_example(seq seq/find.cpp EXPECT "read at 4 to 16 on \\+, distance 1.read at 21 to 33 on -, distance 0")
headrace_add_example(seq seq/pairs.cpp EXPECT "score 15: 2=1I9=")
headrace_add_example(core core/containers.cpp EXPECT "97 takes 118 steps")
