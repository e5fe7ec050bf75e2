#!/bin/bash
# Is this container's part ready? Services open no port, so this asks the gateway, which holds their links.
# It is bash because starting Python in every container, all day, would cost more than the idle system does.
set -eu
part=$1

# The gateway speaks for all workers at once, so first see that this container has a link (20E4 is port 8420).
[[ $part == gateway ]] || grep -q ':20E4 01 ' /proc/net/tcp

exec 3<>/dev/tcp/gateway/8420
printf 'GET /health HTTP/1.0\r\nHost: gateway\r\n\r\n' >&3
health=$(tail -n 1 <&3)
echo "$health"
[[ $health == *"\"$part\":true"* && $health == *'"database":true'* ]]
