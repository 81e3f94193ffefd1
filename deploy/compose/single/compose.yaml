# One server, with its sessions and its token in a volume.
services:
  natgrad:
    image: natgrad
    pull_policy: never  # The image is in no public registry.
    build: ../../..
    ports:
      - "${NATGRAD_BIND:-127.0.0.1}:7070:7070"
      - "${NATGRAD_BIND:-127.0.0.1}:7071:7071"
    volumes:
      - data:/data
    restart: unless-stopped
    stop_grace_period: 1m
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
