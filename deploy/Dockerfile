# The light server, with the shipped bots. From the top of the repository:
#   docker build -f deploy/Dockerfile -t doublecross .
FROM python:3.12-slim
WORKDIR /app

COPY core source/core
COPY export source/export
COPY server source/server
COPY web source/web
RUN pip install --no-cache-dir "./source/export/runtime[server,postgresql]" && rm -r source
COPY checkpoints/bundle bundle/5x5
COPY checkpoints/3x3/bundle bundle/3x3
COPY checkpoints/7x7/bundle bundle/7x7
COPY checkpoints/9x9/bundle bundle/9x9

RUN mkdir data && chown 65534 data
USER 65534
EXPOSE 8000
ENTRYPOINT ["doublecross-serve", "--host", "0.0.0.0"]
CMD ["bundle"]
