target_sources(headrace PRIVATE commands.cpp device_sheets.cpp devices.cpp)
