# await PATTERN FILE waits until the file holds the pattern.
await() {
	tries=0
	until grep -qs "$1" "$2"; do
		[ $((tries += 1)) -lt 3000 ] || { echo "no '$1' in $2"; cat ./*.log; exit 1; }
		sleep 0.05
	done
}

# serve PORT [FLAG...] starts a NATS server on loopback, and sets server and port. The port -1 is any free one.
serve() {
	rm -f server.log
	nats-server -js -a 127.0.0.1 -sd store -l server.log -p "$@" &
	server=$!
	await 'Server is ready' server.log
	port=$(sed -n 's/.*client connections on 127.0.0.1://p' server.log)
}
