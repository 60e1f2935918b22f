/* A preloaded sampler's way to cflame. Both are as a struct host has them. */
#pragma once

int connection_open(const char *path);
void connection_report_signal(const char *path);
