FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
WORKDIR /app
COPY requirements.txt .
RUN pip install --requirement requirements.txt
COPY . .
RUN pip install --no-deps --editable . \
    && useradd --create-home --uid 1000 bioklust \
    && install --directory --owner bioklust --mode 700 /data

# The code is read-only to this user, so compiled kernels go beside the data.
ENV BIOKLUST_HOSTED=1 BIOKLUST_DATA_DIR=/data NUMBA_CACHE_DIR=/data/kernels
USER bioklust
VOLUME /data
EXPOSE 8000
CMD ["bioklust", "serve", "--host", "0.0.0.0"]
