# Headers and errors in the forms that GitHub's docs and the recordings show. `$root` is the API's root.
on_every_reply:
  server: github.com
  date: Sat, 14 Mar 2026 16:42:31 GMT
  x-github-request-id: C0DE:53DD:8B7A89E:11E38A79:69B58F77
  x-github-media-type: github.v3; format=json
  x-github-api-version-selected: "2026-03-10"
  x-ratelimit-limit: "5000"
  x-ratelimit-remaining: "4987"
  x-ratelimit-used: "13"
  x-ratelimit-reset: "1773510151"
  x-ratelimit-resource: core

successes:
  - etag: W/"d41d8cd98f00b204"
    last-modified: Thu, 12 Mar 2026 09:14:05 GMT
    cache-control: private, max-age=60, s-maxage=60
    vary: Accept, Authorization, Cookie, X-GitHub-OTP
    x-oauth-scopes: read:org, repo, workflow
    x-accepted-oauth-scopes: ""
    x-accepted-github-permissions: contents=read
    x-content-type-options: nosniff
    access-control-expose-headers: ETag, Link, Location, Retry-After, X-GitHub-SSO, Deprecation, Sunset
    content-security-policy: default-src 'none'
    strict-transport-security: max-age=31536000; includeSubdomains; preload
    status: 200 OK
  # The last request that the limit allows. The host has decoded the body, and left the headers as they were.
  - x-ratelimit-remaining: "0"
    x-ratelimit-used: "5000"
    x-ratelimit-reset: "4102444800"
    link: <$root/repositories/1/items?per_page=30&page=2>; rel="next", <$root/repositories/1/items?per_page=30&page=34>; rel="last"
    etag: '"d41d8cd98f00b204"'
    content-encoding: gzip
    content-length: "20"
  - deprecation: Sat, 01 Feb 2025 00:00:00 GMT
    sunset: Sun, 01 Feb 2026 00:00:00 GMT
    link: <https://docs.github.com/rest/about-the-rest-api/api-versions>; rel="deprecation"; type="text/html"
    warning: 299 - "This version is deprecated"
    x-github-sso: partial-results; organizations=21955855,20582480
    github-authentication-token-expiration: 2026-03-14 17:00:00 UTC
    x-oauth-scopes: ""
    x-accepted-oauth-scopes: repo
    location: $root/repositories/1/items/7
    x-poll-interval: "1"
    retry-after: "1"
  - link: <$root/repositories/1/items?page=1>; rel="prev", <$root/repositories/1/items?page=1>; rel="first"
    x-ratelimit-limit: "60"
    x-ratelimit-remaining: "1"
    x-ratelimit-resource: search
    x-github-api-version-selected: "2022-11-28"
    x-github-enterprise-version: 3.17.0
    github-authentication-token-expiration: 2099-01-01 00:00:00 +0100
    content-type: application/vnd.github+json
    transfer-encoding: chunked
  - link: <$root/repositories/1/items?after=Y3Vyc29yOnYyOjI%3D&per_page=30>; rel="next"
    x-ratelimit-remaining: "0"
    content-type: Application/JSON;charset="UTF-8"
  - {content-type: text/plain, x-ms-blob-type: BlockBlob, accept-ranges: bytes, content-disposition: attachment; filename=logs.txt}
  - {content-type: application/octet-stream, x-github-media-type: unknown}
  - {content-type: text/html; charset=iso-8859-1}

errors:
  - {status: 400, message: Problems parsing JSON}
  - {status: 400, message: The version you specified in the "X-GitHub-API-Version" request header is not supported.}
  - {status: 401, message: Must specify two-factor authentication OTP code., headers: {x-github-otp: required; app}}
  - status: 401
    message: Bad credentials
    headers: &spent {x-ratelimit-remaining: "0", x-ratelimit-used: "5000", x-ratelimit-reset: "4102444800"}
  - status: 401
    text: Unauthorized
    headers: {content-type: text/plain, www-authenticate: Bearer error="invalid_token", github-authentication-token-expiration: 2020-01-01 00:00:00 UTC}
    malformed: true
  - {status: 403, message: API rate limit exceeded for user ID 90410211., headers: *spent}
  - {status: 403, message: You have exceeded a secondary rate limit. Please wait a few minutes before you try again., headers: {retry-after: "1"}}
  - {status: 403, message: You have triggered an abuse detection mechanism. Please wait a few minutes before you try again.}
  - status: 403
    message: Resource protected by organization SAML enforcement. You must grant your Personal Access token access to this organization.
    headers: {x-github-sso: "required; url=https://github.com/orgs/octo-org/sso?authorization_request=A1"}
  - status: 403
    message: Resource not accessible by integration
    headers: &lacks_scope {x-accepted-github-permissions: "contents=write; pull_requests=write", x-oauth-scopes: "read:user", x-accepted-oauth-scopes: repo}
  - {status: 403, message: Repository was archived so is read-only.}
  - {status: 403, message: Maximum number of login attempts exceeded. Please try again later.}
  - {status: 404, message: Not Found, headers: *lacks_scope}
  - {status: 406, message: "Sorry, the diff exceeded the maximum number of files (300).", json: {errors: [{resource: PullRequest, field: diff, code: too_large}]}}
  - {status: 409, message: Git Repository is empty.}
  - {status: 410, message: This API version is no longer supported., headers: {sunset: "Sun, 01 Feb 2026 00:00:00 GMT"}}
  - {status: 422, message: Validation Failed, json: {errors: [{resource: Issue, code: already_exists, field: title}, {resource: Issue, code: missing_field, field: body}]}}
  - {status: 422, message: Validation Failed, json: {errors: [{resource: Issue, code: custom, message: was submitted too quickly}]}, headers: {retry-after: "1"}}
  - {status: 422, message: "Invalid request.\n\n\"email\", \"name\" weren't supplied."}
  - {status: 429, message: API rate limit exceeded, headers: {<<: *spent, x-ratelimit-reset: "1", retry-after: "Sat, 14 Mar 2026 16:42:32 GMT"}}
  - {status: 451, message: Repository access blocked, json: {block: {reason: dmca, html_url: "https://github.com/github/dmca"}}}
  - {status: 500, text: "", malformed: true}
  - {status: 502, message: Server Error}
  - status: 503
    text: <html><body><h1>503 Service Unavailable</h1>No server is available to handle this request.</body></html>
    headers: {content-type: text/html;charset=utf-8, retry-after: "1"}
    malformed: true
  - {status: 504, message: We couldn't respond to your request in time. Sorry about that.}

# Errors from the host to which a download is redirected.
storage_errors:
  - status: 404
    text: "\ufeff<?xml version=\"1.0\" encoding=\"utf-8\"?><Error><Code>BlobNotFound</Code></Error>"
    headers: {content-type: application/xml, x-ms-error-code: BlobNotFound}
    malformed: true
  - status: 403
    text: <?xml version="1.0" encoding="utf-8"?><Error><Code>AuthenticationFailed</Code></Error>
    headers: {content-type: application/xml, x-ms-error-code: AuthenticationFailed}
    malformed: true

graphql_errors:
  - {status: 200, json: {errors: [{type: RATE_LIMITED, message: API rate limit exceeded for user ID 90410211.}]}, headers: *spent}
  - {status: 200, json: {errors: [{type: RATE_LIMIT, code: graphql_rate_limit, message: API rate limit already exceeded}]}}
  - status: 200
    json: {data: null, errors: [{type: NOT_FOUND, path: [repository], locations: [{line: 1, column: 9}], message: Could not resolve to a node with the global id of 'a'.}]}
  - {status: 200, json: {errors: [{type: FORBIDDEN, extensions: {saml_failure: true}, message: Resource not accessible by integration}]}}
  - {status: 200, json: {errors: [&scopes {type: INSUFFICIENT_SCOPES, message: Your token has not been granted the required scopes.}, *scopes]}}
  - {status: 200, json: {errors: [{type: UNPROCESSABLE, message: The thread is already resolved.}]}}
  - {status: 200, json: {data: null, errors: [{message: Something went wrong while executing your query. This may be the result of a timeout.}]}}
  - {status: 502, json: {data: null, errors: [{message: Something went wrong while executing your query.}]}}
