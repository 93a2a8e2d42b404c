export const webUrlOf = (apiUrl: string): string =>
  /\/api\/v\d$/.test(apiUrl) ? apiUrl.replace(/\/api\/v\d$/, '') : apiUrl.replace('//api.', '//');
