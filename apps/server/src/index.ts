export { prepareDemo } from "./app/demo/demo.ts";
export { oidcSettingsSchema } from "./core/identity/oidc-settings.ts";
export { type Service, type ServiceSettings, startService } from "./app/service.ts";
export { createLog } from "./platform/runtime/logger.ts";
export { openClaimedStore } from "./platform/store/open.ts";
export type { Store } from "./platform/store/store.ts";
